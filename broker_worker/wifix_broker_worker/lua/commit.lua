-- Store and publish what a batch did to the devices of one bucket: for each device, all of it or nothing.
-- Returns, for each device left as it was, its name and the numbers of its scans that the history has already.
-- With no number, another worker has changed the device since it was read.
local latest, states, due, oldest = KEYS[1], KEYS[2], KEYS[3], KEYS[4]
local now, silent_at, expiry, retention, overfull = ARGV[1], ARGV[2], ARGV[3], ARGV[4], tonumber(ARGV[5])
local position_channel, event_channel = ARGV[6], ARGV[7]
local call = redis.call

-- A member starts with eight bytes of `t`, the run and byte 255: the scan's identity.
local function holds(history, member)
  local identity = string.sub(member, 1, (string.find(member, '\255', 9, true)))
  return call('ZLEXCOUNT', history, '[' .. identity, '(' .. identity .. '\255') > 0
end

local refused, new_latest, new_states, new_due = {}, {}, {}, {}
local at = 8
for key = 5, #KEYS do
  -- A device is six values, then (history member, position or '' if late) for each scan, then its events.
  local history, device, was, position, state = KEYS[key], ARGV[at], ARGV[at + 1], ARGV[at + 2], ARGV[at + 3]
  local count = tonumber(ARGV[at + 4])
  local scans, events = at + 6, at + 6 + 2 * count
  at = events + tonumber(ARGV[at + 5])

  local size = call('ZCARD', history)
  local refusal = {device}
  for i = scans, size > 0 and events - 1 or 0, 2 do
    if holds(history, ARGV[i]) then
      refusal[#refusal + 1] = math.floor((i - scans) / 2)
    end
  end

  if #refusal > 1 or position ~= '' and (call('HGET', latest, device) or '') ~= was then
    refused[#refused + 1] = refusal
  else
    for i = scans, events - 1, 2 do
      call('ZADD', history, '0', ARGV[i])
      if ARGV[i + 1] ~= '' then
        call('PUBLISH', position_channel .. device, ARGV[i + 1])
      end
    end
    for i = events, at - 1 do
      call('PUBLISH', event_channel .. device, ARGV[i])
    end
    call('EXPIRE', history, retention)
    if size + count > overfull then
      call('ZADD', oldest, 0, device) -- first in line to be trimmed
    elseif size == 0 then
      call('ZADD', oldest, now, device)
    end
    if position ~= '' then
      local n = #new_latest
      new_latest[n + 1], new_latest[n + 2] = device, position
      new_states[n + 1], new_states[n + 2] = device, state
      new_due[n + 1], new_due[n + 2] = silent_at, device
    end
  end
end

-- The keys expire as well, so that nothing stays for ever once the last worker has gone.
if #new_latest > 0 then
  call('HSET', latest, unpack(new_latest))
  call('HSET', states, unpack(new_states))
  call('ZADD', due, unpack(new_due))
  call('EXPIRE', latest, expiry)
  call('EXPIRE', states, expiry)
  call('EXPIRE', due, expiry)
end
call('EXPIRE', oldest, retention)
return refused
