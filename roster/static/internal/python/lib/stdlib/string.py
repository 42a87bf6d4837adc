import re

ascii_lowercase = "abcdefghijklmnopqrstuvwxyz"
ascii_uppercase = ascii_lowercase.upper()
ascii_letters = ascii_lowercase + ascii_uppercase
digits = "0123456789"


class Template:
    def __init__(self, template):
        self.template = template

    def _fill(self, look_up):
        def fill(match):
            name = match[1] or match[2]
            return "$" if name is None else str(look_up(name, match[0]))

        return re.sub(r"\$(?:\$|([A-Za-z_]\w*)|\{([A-Za-z_]\w*)\})", fill, self.template)

    def safe_substitute(self, mapping=(), /, **more):
        return self._fill(dict(mapping, **more).get)

    def substitute(self, mapping=(), /, **more):
        return self._fill(lambda name, whole: dict(mapping, **more)[name])
