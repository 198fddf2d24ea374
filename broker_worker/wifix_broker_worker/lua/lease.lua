-- Take, renew or (with an empty description) strike off a slot, unless another worker's lease is running.
local leases, slot, token, seconds, description = KEYS[1], ARGV[1], ARGV[2], ARGV[3], ARGV[4]
local time = redis.call('TIME')
local now = time[1] + time[2] / 1e6

local holder, ends = string.match(redis.call('HGET', leases, slot) or '', '^(%S+) (%S+)')
if holder and holder ~= token and tonumber(ends) > now then
  return 0
end
if description == '' then
  redis.call('HDEL', leases, slot)
else
  redis.call('HSET', leases, slot, string.format('%s %.3f ', token, now + seconds) .. description)
end
return 1
