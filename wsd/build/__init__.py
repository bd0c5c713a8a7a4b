"""The offline build of the default model. Run `python -m wsd.build`."""
