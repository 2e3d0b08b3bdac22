-- Precedes each step on a key's hash. ARGV[1] names the method. Times are microseconds on Redis's clock.
if #ARGV == 0 then return {0} end

local key = KEYS[1]
local HEAD, STORED, VALUE, LEASE = '3', '3s' .. ARGV[1], '3v' .. ARGV[1], '3l' .. ARGV[1]

-- Stand in for a lease's holder. VACANT remembers a failure; under OPEN every instance loads.
local VACANT, OPEN = '-', '*'
-- Long enough for a waiter that hears no message to ask again.
local HANDOVER = 1000000

local function readClock()
  local time = redis.call('TIME')
  return time[1] * 1000000 + time[2]
end

local function isTime(number) return number >= 0 and number < 2 ^ 53 end

-- A key of another type reads as a garbled head, and any other garbled field as an absent one.
local fields = redis.pcall('HMGET', key, HEAD, LEASE, STORED)
if fields.err then
  if not fields.err:find('WRONGTYPE') then error(fields) end
  fields = {''}
end

local head, lease
if fields[1] and #fields[1] == 24 then
  local generation, epoch, loads = struct.unpack('>ddd', fields[1])
  if isTime(generation) and isTime(epoch) and isTime(loads) then
    -- On Lua 5.4 these are floats until they are rounded, and a float in a reply need not arrive as an integer.
    head = {generation = math.floor(generation), epoch = math.floor(epoch), loads = math.floor(loads)}
  end
end
if fields[2] and #fields[2] > 11 then
  local ends, awaited, failures, afterLapse = struct.unpack('>dBBB', fields[2])
  if ends >= 0 and awaited < 2 and failures < 2 and afterLapse < 2 then
    local holder = fields[2]:sub(12)
    lease = {holder = holder, ends = ends, awaited = awaited == 1, failures = failures, afterLapse = afterLapse == 1}
  end
end

-- The last load that stored, with or without a value.
local lastStored = head and fields[3] and #fields[3] >= 8 and struct.unpack('>d', fields[3])
if not (lastStored and lastStored >= 1 and lastStored <= head.loads) then lastStored = 0 end

local function leaseField(holder, ends, awaited, failures, afterLapse)
  return struct.pack('>dBBB', ends, awaited and 1 or 0, failures, afterLapse and 1 or 0) .. holder
end

-- Never shortens the expiry, which also covers other methods and their running loads.
local function keepFor(millis)
  if redis.call('PTTL', key) < tonumber(millis) then redis.call('PEXPIRE', key, millis) end
end

-- An ACL may forbid the channel.
local function wakeWaiters(channel)
  local name, digest = key:match('^stampede:[^:]*:([^:]*):(.*)$')
  redis.pcall('PUBLISH', channel, 'freed - ' .. name .. ' ' .. digest)
end
