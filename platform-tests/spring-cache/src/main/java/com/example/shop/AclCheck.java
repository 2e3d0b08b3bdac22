package com.example.shop;

import java.util.List;
import java.util.stream.Stream;
import org.springframework.cache.CacheManager;
import org.springframework.security.acls.domain.AclAuthorizationStrategy;
import org.springframework.security.acls.domain.AclAuthorizationStrategyImpl;
import org.springframework.security.acls.domain.AclImpl;
import org.springframework.security.acls.domain.ConsoleAuditLogger;
import org.springframework.security.acls.domain.DefaultPermissionGrantingStrategy;
import org.springframework.security.acls.domain.ObjectIdentityImpl;
import org.springframework.security.acls.domain.PrincipalSid;
import org.springframework.security.acls.domain.SpringCacheBasedAclCache;
import org.springframework.security.acls.model.AclCache;
import org.springframework.security.acls.model.ObjectIdentity;
import org.springframework.security.acls.model.PermissionGrantingStrategy;
import org.springframework.security.core.authority.SimpleGrantedAuthority;
import org.springframework.stereotype.Component;

/** Spring Security's ACL cache keeps its entries, and evicts just the one that it is asked to. */
@Component("acl")
record AclCheck(CacheManager manager) implements Check {

    @Override
    public void run() throws Exception {
        AclAuthorizationStrategy admins = new AclAuthorizationStrategyImpl(new SimpleGrantedAuthority("ADMIN"));
        PermissionGrantingStrategy granting = new DefaultPermissionGrantingStrategy(new ConsoleAuditLogger());
        AclCache acls = new SpringCacheBasedAclCache(manager.getCache("acls"), granting, admins);
        for (long id = 1; id <= 3; id++) {
            acls.putInCache(new AclImpl(document(id), id, admins, granting, null, null, false, new PrincipalSid("ann")));
        }
        // Spring's Redis writer puts and evicts in the background.
        Check.eventually("the cached lists", List.of(1L, 2L, 3L), () -> cached(acls));
        acls.evictFromCache(document(2));
        Check.eventually("the lists after an eviction", List.of(1L, 3L), () -> cached(acls));
    }

    private static List<Long> cached(AclCache acls) {
        return Stream.of(1L, 2L, 3L)
                .filter(id -> acls.getFromCache(document(id)) != null && acls.getFromCache(id) != null)
                .toList();
    }

    private static ObjectIdentity document(long id) {
        return new ObjectIdentityImpl("Document", id);
    }
}
