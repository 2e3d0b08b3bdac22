-- Answers a name's generation, which it creates if there is none, and sees that it lasts for keepMillis.
if #ARGV == 0 then return {0} end

local key, random, keepMillis = KEYS[1], ARGV[1], ARGV[2]

local generation = redis.call('MGET', key)[1]
if not (generation and #generation <= 64 and generation:match('^%d+%-%w+$')) then
  local time = redis.call('TIME')
  generation = string.format('%s%06d-%s', time[1], time[2], random)
  redis.call('SET', key, generation, 'PX', keepMillis)
elseif redis.call('PTTL', key) < tonumber(keepMillis) then
  redis.call('PEXPIRE', key, keepMillis)
end
return {generation, tonumber(keepMillis)}
