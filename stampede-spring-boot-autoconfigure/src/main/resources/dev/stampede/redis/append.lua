-- Appends the evictions of one kind and name to the log, and tells every instance. Without digests it only sees that
-- the log exists. Answers the sequence number and the position before the new records, and the first one's position.
if #ARGV == 0 then return {0} end
local key, channel, capacity, after, keepMillis = KEYS[1], ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3]), ARGV[4]
local kind, name, count = ARGV[5], ARGV[6], math.max(0, #ARGV - 6)
local function text(number) return string.format('%.0f', number) end

local time = redis.call('TIME')
local now = math.max(time[1] * 1000000 + time[2], after + 1)
local fields = redis.pcall('HMGET', key, 'head')
if fields.err and not fields.err:find('WRONGTYPE') then error(fields) end
local floor, floorPosition, last, lastPosition = (fields[1] or ''):match('^(%d+) (%d+) (%d+) (%d+)$')

-- Each branch removes something first, because a script that has done so may pass maxmemory.
if floor and tonumber(floor) <= tonumber(last) and tonumber(last) < 2 ^ 52 and tonumber(lastPosition) < 2 ^ 52 then
  floor, last = tonumber(floor), tonumber(last)
  redis.call('HDEL', key, text(floor))
else
  -- A new log's numbers start from the clock, so every instance finds that it has fallen behind it.
  redis.call('DEL', key)
  floor, floorPosition, last, lastPosition = now, text(now), now, text(now)
end

local first = math.max(now, lastPosition + 1)
for i = 1, count do
  redis.call('HSET', key, text(last + i), table.concat({text(first + i - 1), kind, name, ARGV[6 + i]}, ' '))
end

-- A log whose capacity has been lowered shrinks a little with each append.
for _ = 1, math.min(last + count - floor - capacity, 2 * count) do
  floor = floor + 1
  floorPosition = (redis.call('HMGET', key, text(floor))[1] or ''):match('^%d+') or text(now)
  redis.call('HDEL', key, text(floor))
end

local endPosition = count > 0 and text(first + count - 1) or lastPosition
redis.call('HSET', key, 'head', table.concat({text(floor), floorPosition, text(last + count), endPosition}, ' '))
redis.call('PEXPIRE', key, keepMillis)
if count > 0 then
  local place = table.concat({text(last), lastPosition, text(first)}, ':')
  -- An ACL may forbid the channel.
  redis.pcall('PUBLISH', channel, table.concat({kind, place, name, table.concat(ARGV, ' ', 7)}, ' '))
end
return {last, tonumber(lastPosition), first}
