-- Keeps the hash for a running load, and its lease too unless leaseMillis is 0.
local epoch, token, leaseMillis, keepMillis = tonumber(ARGV[2]), ARGV[3], tonumber(ARGV[4]), ARGV[5]

if not head or head.epoch ~= epoch then return {0} end

keepFor(keepMillis)
if leaseMillis > 0 and lease and lease.holder == token then
  local ends = readClock() + leaseMillis * 1000
  redis.call('HSET', key, LEASE, leaseField(token, ends, lease.awaited, lease.failures, lease.afterLapse))
end
return {1}
