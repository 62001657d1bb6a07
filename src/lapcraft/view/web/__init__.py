"""The drawing code that pages share (`js/`, `css/`), and the Python that feeds it."""
