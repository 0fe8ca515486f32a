"""pyopenvba's interpreter, with files, the two DLL calls, AppleScript, and a record of the lines that ran."""

import csv
from collections import deque
from dataclasses import fields, is_dataclass

from pyopenvba.interpreter import _ast
from pyopenvba.interpreter._runtime import Interpreter
from pyopenvba.interpreter._values import EMPTY, VBAInt, error

from pretend_excel.com import to_python, to_vba, windows
from pretend_excel.model import Thing


def statements(node):
    """Every statement below a procedure that does something."""
    if isinstance(node, _ast.Stmt) and not isinstance(node, _ast.Dim | _ast.Label):
        yield node
    children = [getattr(node, field.name) for field in fields(node)] if is_dataclass(node) else node
    for child in children:
        if is_dataclass(child) or isinstance(child, list | tuple):
            yield from statements(child)


class AddInInterpreter(Interpreter):
    def __init__(self, host, session):
        super().__init__(host)
        self.session = session
        self.records, self.lines_run = deque(), set()
        own = {
            "environ": session.environment.get,
            "freefile": lambda: VBAInt(1, "Integer"),
            "eof": lambda number: not self.records,
            "getattr": self._attributes,
            "dir": lambda path, attributes: "found" if self.session.on_this_disk(path).exists() else "",
            "applescripttask": lambda *arguments: session.start_on_mac(*arguments) or "",
        }
        self._intrinsics = self._intrinsics | {
            name: lambda _self, given, named, function=function: function(*given) for name, function in own.items()
        }

    def _execute(self, statement, frame):
        self.lines_run.add((frame.module.name, statement.line, type(statement).__name__))
        if not isinstance(statement, _ast.Unsupported):
            return super()._execute(statement, frame)
        match statement.text.replace(",", " ").replace("#", " ").split():
            case ["Open", name, "For", "Input", *_rest]:
                file = self.session.on_this_disk(frame.locals[name.lower()].get())
                self.session.files_read.append(file)
                self.records = deque(csv.reader(file.read_text().splitlines()))
            case ["Input", _number, *names]:
                for name, value in zip(names, self.records.popleft(), strict=True):
                    frame.locals[name.lower()].set(value)
            case ["Close", _number]:
                self.records.clear()
            case _:
                return super()._execute(statement, frame)

    def _call_name(self, callee, args, frame, *, statement_context=False):
        if frame is None or callee.name.lower() not in frame.module.declares:
            return super()._call_name(callee, args, frame, statement_context=statement_context)
        if callee.name == "LoadLibrary":
            return VBAInt(self.session.on_this_disk(self.evaluate(args[0].value, frame)).exists(), "Long")
        assert callee.name == "XLPyDLLActivateAuto"
        self.session.commands.append(self.evaluate(args[1].value, frame))
        result = self.lookup(args[0].value.name, frame, want_slot=True)
        result.set(self.session.server_fault or Thing(CallUDF=_call_udf))
        return VBAInt(bool(self.session.server_fault), "Long")

    def create_com(self, class_name):
        return {
            "WScript.Shell": Thing(ExpandEnvironmentStrings=lambda text: "the profile, in Unicode"),
            "Scripting.FileSystemObject": Thing(GetFolder=lambda path: Thing(ShortPath=str(self.session.home))),
        }[class_name]

    def _attributes(self, path):
        if not self.session.on_this_disk(path).exists():
            raise error(53)
        return VBAInt(0, "Integer")


def _call_udf(*arguments):
    return to_vba(windows().server.CallUDF(*map(to_python, arguments)), EMPTY)
