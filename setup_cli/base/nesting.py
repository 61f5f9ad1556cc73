"""A limit on the nesting of JSON from outside, well short of where printing or encoding it would overflow the stack."""

MAX_DEPTH = 100


def is_too_deep(value: object) -> bool:
    level = [value]
    for _ in range(MAX_DEPTH + 1):
        containers = [one.values() if isinstance(one, dict) else one for one in level if isinstance(one, dict | list)]
        if not containers:
            return False
        level = [inner for container in containers for inner in container]
    return True
