-- Remove entries from a device's history, and note when the oldest of the others arrived.
local oldest, history, device, arrived = KEYS[1], KEYS[2], ARGV[1], ARGV[2]
for i = 3, #ARGV do
  redis.call('ZREM', history, ARGV[i])
end
if redis.call('ZCARD', history) == 0 then
  return redis.call('ZREM', oldest, device)
end
return redis.call('ZADD', oldest, arrived, device)
