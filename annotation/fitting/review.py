def run(run: object) -> None:
    pass
