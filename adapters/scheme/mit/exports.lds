{ global: Scm_*; local: *; };
