"""What ``analyze`` says, as JSON and as text. It is imported when the command runs."""
