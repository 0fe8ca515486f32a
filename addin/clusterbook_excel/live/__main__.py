"""The Python that Excel for Windows starts once and keeps, for buttons and formulas alike."""

import atexit
import os
import sys


def serve(class_id: str) -> None:
    # Excel's working folder is often a workbook's, and Windows looks for programs and DLLs there.
    os.chdir(sys.prefix)
    import xlwings

    # That hook kills every Excel that has no visible workbook.
    atexit.unregister(xlwings._xlwindows.cleanup)
    xlwings.serve(class_id)


if __name__ == "__main__":
    serve(sys.argv[1])
