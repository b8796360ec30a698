{ global: hcen_guile_init; local: *; };
