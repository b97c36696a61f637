"""The command line. Each module parses, calls the library and prints."""
