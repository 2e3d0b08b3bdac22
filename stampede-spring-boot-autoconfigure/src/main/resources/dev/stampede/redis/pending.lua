-- Replaces one instance's record of pending evictions with some lines. With TAKE it answers the owner and the lines of a
-- record that is past its deadline. Otherwise it answers an empty owner.
if #ARGV == 0 then return {0} end
local key, mode, owner, silenceMillis, keepMillis = KEYS[1], ARGV[1], ARGV[2], tonumber(ARGV[3]), ARGV[4]
local unpack = table.unpack or unpack

local function read(field)
  local reply = redis.pcall('HMGET', key, field)
  if reply.err and not reply.err:find('WRONGTYPE') then error(reply) end
  if reply.err then redis.call('DEL', key) end
  return reply[1] or ''
end

local function countLines(id) return tonumber(read(id .. ':lines'):match('^%d%d?%d?%d?%d?$')) or 0 end

local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local deadline = string.format('%.0f', now + silenceMillis)
local lines, oldLines = #ARGV - 4, countLines(owner)

for first = lines + 1, oldLines, 1000 do
  local fields = {}
  for i = first, math.min(first + 999, oldLines) do fields[#fields + 1] = owner .. ':' .. i end
  redis.call('HDEL', key, unpack(fields))
end
for i = 1, lines do redis.call('HSET', key, owner .. ':' .. i, ARGV[4 + i]) end
if lines > 0 then redis.call('HSET', key, owner, deadline, owner .. ':lines', tostring(lines)) end
if lines == 0 and oldLines > 0 then redis.call('HDEL', key, owner, owner .. ':lines') end

-- The field 'owners' lists the instances that have a record.
local listed, owners, answer = read('owners'), {}, {''}
for id in listed:gmatch('%S+') do
  local count = id ~= owner and countLines(id) or 0
  if count > 0 then
    owners[#owners + 1] = id
    if mode == 'TAKE' and #answer == 1 and (tonumber(read(id)) or 0) < now then
      answer[1] = id
      -- A new deadline gives the caller time to make the evictions before anybody else does. A full Redis refuses it.
      redis.pcall('HSET', key, id, deadline)
      for i = 1, count do answer[i + 1] = read(id .. ':' .. i) end
    end
  end
end
if lines > 0 then owners[#owners + 1] = owner end
table.sort(owners)
local list = table.concat(owners, ' ')
if list == '' and listed ~= '' then
  redis.call('DEL', key)
elseif list ~= listed then
  redis.call('HSET', key, 'owners', list)
  redis.call('PEXPIRE', key, keepMillis)
end
return answer
