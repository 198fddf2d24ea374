-- Delete all that is kept about one device. Returns 0 if there was nothing.
local latest, states, due, oldest, history, device = KEYS[1], KEYS[2], KEYS[3], KEYS[4], KEYS[5], ARGV[1]
redis.call('HDEL', states, device)
redis.call('ZREM', due, device)
redis.call('ZREM', oldest, device)
return redis.call('HDEL', latest, device) + redis.call('DEL', history)
