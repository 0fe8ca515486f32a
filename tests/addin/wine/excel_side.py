"""Runs under Windows Python, and does what the add-in's VBA does: load the DLL, start the server, call a formula.

Reads {"library", "command", "calls"} from the file that it is given, and prints the answers as JSON.
"""

import ctypes
import json
import sys
from pathlib import Path

import pythoncom
from win32com.client import dynamic

START, STOP = 1, -1
VT_DISPATCH = 9


class Variant(ctypes.Structure):
    _fields_ = (("kind", ctypes.c_ushort), ("reserved", ctypes.c_ushort * 3), ("pointer", ctypes.c_void_p * 2))


def main(library, command, calls):
    activate, server = ctypes.WinDLL(library).XLPyDLLActivateAuto, Variant()
    if activate(ctypes.byref(server), command.encode("mbcs"), START):
        sys.exit(ctypes.wstring_at(server.pointer[0]))
    assert server.kind == VT_DISPATCH
    try:
        python = dynamic.DumbDispatch(pythoncom.ObjectFromAddress(server.pointer[0], pythoncom.IID_IDispatch))
        python._FlagAsMethod("CallUDF")
        print("ANSWERS", json.dumps([python.CallUDF(*call) for call in calls]), flush=True)
    finally:
        activate(ctypes.byref(Variant()), command.encode("mbcs"), STOP)


if __name__ == "__main__":
    main(**json.loads(Path(sys.argv[1]).read_text(encoding="utf-8")))
