"""Views as arrays, shared by the window and the export."""
