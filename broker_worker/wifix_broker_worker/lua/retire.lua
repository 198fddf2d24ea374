-- Put a silent device to rest, or with an empty position delete it, unless it has changed since it was read.
local latest, states, due = KEYS[1], KEYS[2], KEYS[3]
local device, was, position, state, next_due, channel, event = unpack(ARGV)

if (redis.call('HGET', latest, device) or '') ~= was then
  return 0
end
if position == '' then
  redis.call('HDEL', latest, device)
  redis.call('HDEL', states, device)
  redis.call('ZREM', due, device)
else
  redis.call('HSET', latest, device, position)
  redis.call('HSET', states, device, state)
  redis.call('ZADD', due, next_due, device)
end
if event ~= '' then
  redis.call('PUBLISH', channel, event)
end
return 1
