# The checks of an application that has its own caches. The script "run" sources this file.

# Usage: build_cache_application CLOUD_VERSION ACL_VERSION
build_cache_application() {
  local shop=src/main/java/com/example/shop
  cp -r "$clone/platform-tests/spring-cache" "$work/cache-$boot"
  cd "$work/cache-$boot"
  cp "$clone"/platform-tests/$shop/{Application,Check,Herd,Product,ProductRepository}.java $shop
  sed -i "s/BOOT_VERSION/$boot/; s/CLOUD_VERSION/$1/; s/ACL_VERSION/$2/" pom.xml
  readme_block xml | sed -i '/README_DEPENDENCY/r /dev/stdin' pom.xml
  if [[ $boot == 3.* ]]; then sed -i 's/boot\.hibernate\.autoconfigure/boot.autoconfigure.orm.jpa/' $shop/*.java; fi
  maven package -Dmaven.test.skip
  mv target/shop-1.jar cache.jar
}

check_spring_cache() {
  local all=herd,loadBalancer,secondLevel,acl separate=--shop.share-jcache=false versions cloud acl
  local enabled=(--stampede.spring-cache.enabled=true --stampede.defaults.ttl=5m)
  for versions in '3.5.16 2025.0.0 6.5.10' '4.2.0 2026.0.0 7.0.6'; do
    read -r boot cloud acl <<< "$versions"
    build_cache_application "$cloud" "$acl"
    works $all 17 -jar cache.jar
    works $all 17 -Dspring.aot.enabled=true -jar cache.jar
    works $all 17 -jar cache.jar --spring.cache.type=redis --stampede.redis.enabled=true $separate
    works $all 17 -jar cache.jar "${enabled[@]}" $separate
    refuses stampede.spring-cache.coalesce=true 17 -jar cache.jar "${enabled[@]}"
  done
}
