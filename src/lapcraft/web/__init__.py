"""The drawing code that pages share (`js/`, `page.css`), and the Python that feeds it."""
