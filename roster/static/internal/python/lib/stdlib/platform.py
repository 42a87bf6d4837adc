def system():
    return "Linux"
