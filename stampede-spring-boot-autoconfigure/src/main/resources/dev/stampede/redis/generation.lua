-- Answers a name's generation, which it creates if there is none, and sees that it lasts for keepMillis.
if #ARGV == 0 then return {0} end

local key, random, keepMillis = KEYS[1], ARGV[1], ARGV[2]

local generation = redis.call('MGET', key)[1]
local created = generation and #generation <= 64 and generation:match('^([1-9]%d*)%-%w+$')
if not (created and tonumber(created) < 2 ^ 53) then
  local time = redis.call('TIME')
  generation = string.format('%s%06d-%s', time[1], time[2], random)
  redis.call('SET', key, generation, 'PX', keepMillis)
elseif redis.call('PTTL', key) < tonumber(keepMillis) then
  redis.call('PEXPIRE', key, keepMillis)
end
return {generation, tonumber(keepMillis)}
