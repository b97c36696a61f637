"""The local web app and the study's survey. Thin: parse, call the library, present."""
