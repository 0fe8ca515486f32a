' Wording, choices and locks lie on the add-in's own sheet, which the build fills from the Python declarations.
Option Explicit
Option Private Module

Public Function Declared(ByVal key As String) As String
    Declared = TextBeside(ThisWorkbook.Worksheets(1), key)
End Function

' Both that sheet and a settings sheet have keys in column A and values in column B.
Public Function TextBeside(ByVal sheet As Object, ByVal key As String) As String
    Dim position As Long
    position = RowOf(sheet, key)
    If position > 0 Then TextBeside = Trim$(CStr(sheet.Cells(position, 2).Value))
End Function

Public Function RowOf(ByVal sheet As Object, ByVal key As String) As Long
    Dim found As Variant
    found = Application.Match(key, sheet.Columns(1), 0)
    If Not IsError(found) Then RowOf = found
End Function
