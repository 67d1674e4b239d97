"""One module a command. They parse, call and print, and import the library only once called."""
