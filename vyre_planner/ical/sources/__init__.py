"""Where calendars come from. No message or log line made here names an address or a password."""
