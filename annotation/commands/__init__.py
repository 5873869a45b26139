"""The subcommands of `intentloom`. Each module has `add_arguments(parser)` and `run(args)`."""
