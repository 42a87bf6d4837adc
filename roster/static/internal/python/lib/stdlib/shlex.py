def split(s):
    return native.unknown("quoted words", s) if any(c in s for c in "'\"\\") else s.split()
