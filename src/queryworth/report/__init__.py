"""Output only: HTML, workbook, terminal, charts and saved files."""
