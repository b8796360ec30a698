{
  global: luaopen_heapcensus;
  local: *;
};
