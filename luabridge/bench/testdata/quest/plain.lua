dofile((arg[0]:match("^(.*/)") or "") .. "../plain/units.lua")
