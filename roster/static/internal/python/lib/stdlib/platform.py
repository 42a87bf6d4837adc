def system() -> str:
    return "Linux"
