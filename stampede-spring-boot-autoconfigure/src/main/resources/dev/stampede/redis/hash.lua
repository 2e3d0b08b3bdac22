-- Precedes each step on a key's hash. ARGV[1] names the method. Times are microseconds on Redis's clock.
if #ARGV == 0 then return {0} end

local key = KEYS[1]
local HEAD, STORED, VALUE, LEASE = '2', '2:s:' .. ARGV[1], '2:v:' .. ARGV[1], '2:l:' .. ARGV[1]

-- Stand in for a lease's holder. VACANT remembers a failure; under OPEN every instance loads.
local VACANT, OPEN = '-', '*'
-- Long enough for a waiter that hears no message to ask again.
local HANDOVER = 1000000

local time = redis.call('TIME')
local now = time[1] * 1000000 + time[2]

-- A key of another type reads as a garbled head, and any other garbled field as an absent one.
local function read(...)
  local fields = redis.pcall('HMGET', key, HEAD, LEASE, ...)
  if fields.err then
    if not fields.err:find('WRONGTYPE') then error(fields) end
    fields = {''}
  end
  local head, lease
  local generation, epoch, loads = (fields[1] or ''):match('^(%d+%-%w+) (%S+) (%d+)$')
  if generation and tonumber(loads) < 2 ^ 52 then
    head = {generation = generation, epoch = epoch, loads = tonumber(loads)}
  end
  local holder, ends, awaited, failures = (fields[2] or ''):match('^(%S+) (%d+) ([01]) ([01])$')
  if holder then
    lease = {holder = holder, ends = tonumber(ends), awaited = awaited == '1', failures = tonumber(failures)}
  end
  return head, lease, fields
end

-- Gives the last load that stored, and then the deadlines and the origin of its value.
local function stored(head, field)
  local last, rest = (field or ''):match('^(%d+) (.*)$')
  if last and tonumber(last) <= head.loads then return tonumber(last), rest end
  return 0, ''
end

local function leaseField(holder, ends, awaited, failures)
  return string.format('%s %.0f %d %d', holder, ends, awaited and 1 or 0, failures)
end

-- Never shortens the expiry, which also covers other methods and their running loads.
local function keepFor(millis)
  if redis.call('PTTL', key) < tonumber(millis) then redis.call('PEXPIRE', key, millis) end
end

-- An ACL may forbid the channel.
local function wakeWaiters()
  local channel, name, digest = key:match('^(stampede:[^:]*):([^:]*):(.*)$')
  redis.pcall('PUBLISH', channel, 'freed - ' .. name .. ' ' .. digest)
end
