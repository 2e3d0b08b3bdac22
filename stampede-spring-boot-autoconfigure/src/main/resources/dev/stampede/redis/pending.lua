-- Adds lines to one instance's record of pending evictions, or replaces the record with them. A replacement answers the
-- owner and the lines of a record that is past its deadline, or an empty owner.
if #ARGV == 0 then return {0} end
local key, mode, owner, silenceMillis, keepMillis = KEYS[1], ARGV[1], ARGV[2], tonumber(ARGV[3]), ARGV[4]
local function text(number) return string.format('%.0f', number) end

local function read(field)
  local reply = redis.pcall('HMGET', key, field)
  if reply.err and not reply.err:find('WRONGTYPE') then error(reply) end
  if reply.err then redis.call('DEL', key) end
  return reply[1] or ''
end

-- Returns the deadline of a record and its number of lines, which are 0 if there is none.
local function head(id)
  local deadline, lines = read(id):match('^(%d+) (%d%d?%d?%d?%d?)$')
  return tonumber(deadline) or 0, tonumber(lines) or 0
end

local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local _, oldLines = head(owner)
local kept = mode == 'ADD' and oldLines or 0
local lines = kept + #ARGV - 4

for i = lines + 1, oldLines do redis.call('HDEL', key, owner .. ':' .. text(i)) end
for i = kept + 1, lines do redis.call('HSET', key, owner .. ':' .. text(i), ARGV[4 + i - kept]) end
if lines > 0 then redis.call('HSET', key, owner, text(now + silenceMillis) .. ' ' .. text(lines)) end
if lines == 0 and oldLines > 0 then redis.call('HDEL', key, owner) end
if mode == 'ADD' and oldLines > 0 then return {''} end

-- The field 'owners' lists the instances that have a record.
local listed, owners, answer = read('owners'), {}, {''}
for id in listed:gmatch('%S+') do
  local deadline, count = head(id)
  if id ~= owner and count > 0 then
    owners[#owners + 1] = id
    if mode == 'REPLACE' and deadline < now and #answer == 1 then
      answer[1] = id
      -- A new deadline gives the caller time to make the evictions before anybody else does. A full Redis refuses it.
      redis.pcall('HSET', key, id, text(now + silenceMillis) .. ' ' .. text(count))
      for i = 1, count do answer[i + 1] = read(id .. ':' .. text(i)) end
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
