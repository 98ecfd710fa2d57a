"""The pool of candidates: admission, serving, reasons and upkeep."""
