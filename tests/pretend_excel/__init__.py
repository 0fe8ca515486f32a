"""An Excel for Windows without Excel: the built add-in's VBA runs in pyopenvba, and calls xlwings' real Windows code.

`com` stands in for pywin32, `model` fills the gaps of pyopenvba's object model, `interpreter` those of its VBA,
and `session` is what a user can do.
"""
