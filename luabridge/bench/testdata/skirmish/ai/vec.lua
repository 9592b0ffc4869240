local vec = {}

function vec.add(a, b)
  return { x = a.x + b.x, y = a.y + b.y }
end

function vec.sub(a, b)
  return { x = a.x - b.x, y = a.y - b.y }
end

function vec.scale(v, factor)
  return { x = v.x * factor, y = v.y * factor }
end

function vec.length(v)
  return math.sqrt(v.x * v.x + v.y * v.y)
end

function vec.distance(a, b)
  local dx, dy = a.x - b.x, a.y - b.y
  return math.sqrt(dx * dx + dy * dy)
end

function vec.normalize(v)
  local length = vec.length(v)
  if length == 0 then
    return { x = 0, y = 0 }
  end
  return vec.scale(v, 1 / length)
end

return vec
