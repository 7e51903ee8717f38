"""Tables as people save them: their rows, columns, numbers and times."""
