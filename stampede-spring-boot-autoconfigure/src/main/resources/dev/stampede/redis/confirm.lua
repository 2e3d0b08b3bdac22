-- Tells what has become of a version. The epoch is empty for a copy that has none.
local epoch, load = ARGV[2], tonumber(ARGV[3])

local head, _, fields = read(STORED)
if epoch == '' then
  -- Fails where acquire could not give a lease. That step heals a garbled key, so no trial is needed there.
  if head or not fields[1] then
    redis.call('HSET', key, '1:trial', '')
    redis.call('HDEL', key, '1:trial')
  end
  return {'GONE'}
end
if not head or head.epoch ~= epoch then return {'GONE'} end

local _, published = stored(head, fields[3])
return {published > load and 'SUPERSEDED' or 'CURRENT'}
