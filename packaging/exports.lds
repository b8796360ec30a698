{
  global: hcen_*;
  local: *;
};
