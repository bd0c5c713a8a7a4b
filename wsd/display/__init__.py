"""Results as tables, pages and files. It reads plain columns, and knows no model."""
