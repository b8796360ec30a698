# The rules and macros that the other BUILD files load.
