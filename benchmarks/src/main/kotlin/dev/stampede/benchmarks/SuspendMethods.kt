package dev.stampede.benchmarks

import dev.stampede.Coalesced
import java.util.function.LongFunction
import kotlinx.coroutines.runBlocking
import org.springframework.cache.annotation.Cacheable

/** The method of the `suspend` case, annotated as those of [LocalMethods] are. */
open class SuspendMethods {

    @Coalesced(name = "suspend", key = "#id")
    @Cacheable(cacheNames = ["suspend"], key = "#id", sync = true)
    open suspend fun product(id: Long): Product = Database.load(Product.of(id))
}

/** Lets Java call the method. */
class SuspendCaller(private val methods: SuspendMethods) : LongFunction<Product> {

    override fun apply(id: Long): Product = runBlocking { methods.product(id) }
}
