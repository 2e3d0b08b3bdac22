-- Appends the evictions of one kind and name to the log, and tells every instance. Without digests it only sees that
-- the log exists. Answers the sequence number and the position before the new records, the first one's position, and 1
-- if the message was refused.
if #ARGV == 0 then return {0} end
local key, channel, capacity, after, keepMillis = KEYS[1], ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3]), ARGV[4]
local kind, name, count = ARGV[5], ARGV[6], math.max(0, #ARGV - 6)
local unpack = table.unpack or unpack
local function text(number) return string.format('%.0f', number) end

local time = redis.call('TIME')
local now = math.max(time[1] * 1000000 + time[2], after + 1)
local fields = redis.pcall('HMGET', key, 'head')
if fields.err and not fields.err:find('WRONGTYPE') then error(fields) end
local floor, floorPosition, last, lastPosition, createdAt = (fields[1] or ''):match('^(%d+) (%d+) (%d+) (%d+) (%d+)$')
local highest = floor and math.max(tonumber(last), tonumber(lastPosition))
local isNew = not (floor and tonumber(floor) <= tonumber(last) and highest < 2 ^ 52)

-- Each branch removes something first, because a script that has done so may pass maxmemory.
if isNew then
  -- A new log's numbers start from the clock, so every instance finds that it has fallen behind it.
  redis.call('DEL', key)
  local start = text(now)
  floor, floorPosition, last, lastPosition, createdAt = start, start, start, start, start
else
  redis.call('HDEL', key, floor)
end

local first = math.max(now, lastPosition + 1)
local writes, newLast, newPosition = {'head', ''}, last, lastPosition
for i = 1, count do
  newLast, newPosition = text(last + i), text(first + i - 1)
  writes[2 * i + 1], writes[2 * i + 2] = newLast, newPosition .. ' ' .. kind .. ' ' .. name .. ' ' .. ARGV[6 + i]
end

-- A log whose capacity has been lowered shrinks a little with each append.
local excess = math.min(newLast - floor - capacity, 2 * count)
local dropped = {}
for i = 1, excess do dropped[i] = text(floor + i) end
if excess > 0 then
  floor = dropped[excess]
  local record = writes[2 * (floor - last) + 2]
  if tonumber(floor) <= tonumber(last) then record = redis.call('HMGET', key, floor)[1] end
  floorPosition = (record or ''):match('^%d+') or text(now)
end

writes[2] = floor .. ' ' .. floorPosition .. ' ' .. newLast .. ' ' .. newPosition .. ' ' .. createdAt
redis.call('HSET', key, unpack(writes))
if excess > 0 then redis.call('HDEL', key, unpack(dropped)) end
if isNew then redis.call('PEXPIRE', key, keepMillis) end

local refused = false
if count > 0 then
  local place = last .. ':' .. lastPosition .. ':' .. writes[4]:match('^%d+')
  local message = kind .. ' ' .. place .. ' ' .. name .. ' ' .. table.concat(ARGV, ' ', 7)
  refused = type(redis.pcall('PUBLISH', channel, message)) == 'table'
end
return {tonumber(last), tonumber(lastPosition), first, refused and 1 or 0}
