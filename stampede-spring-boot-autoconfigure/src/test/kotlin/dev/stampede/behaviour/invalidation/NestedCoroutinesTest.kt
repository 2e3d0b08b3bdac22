package dev.stampede.behaviour.invalidation

import dev.stampede.Coalesced
import dev.stampede.testing.App
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.async
import kotlinx.coroutines.coroutineScope
import kotlinx.coroutines.delay
import kotlinx.coroutines.reactor.mono
import kotlinx.coroutines.runBlocking
import kotlinx.coroutines.withContext
import org.assertj.core.api.Assertions.assertThat
import org.junit.jupiter.params.ParameterizedTest
import org.junit.jupiter.params.provider.ValueSource
import reactor.core.publisher.Mono
import java.util.concurrent.atomic.AtomicInteger

class NestedCoroutinesTest {

    open class Products(private val version: AtomicInteger) {

        @Coalesced(name = "products", ttl = "1h")
        open suspend fun suspending(id: Long): Int = version.get()

        @Coalesced(name = "products", ttl = "1h")
        open fun blocking(id: Long): Int = version.get()
    }

    open class Pages(private val products: Products) {

        @Coalesced(name = "pages", ttl = "1h")
        open suspend fun afterSuspending(id: Long): Int {
            delay(5)
            return products.suspending(id)
        }

        @Coalesced(name = "pages", ttl = "1h")
        open suspend fun onOtherThread(id: Long): Int = withContext(Dispatchers.IO) { products.blocking(id) }

        @Coalesced(name = "pages", ttl = "1h")
        open suspend fun inChild(id: Long): Int = coroutineScope {
            async(Dispatchers.Default) { products.suspending(id) }.await()
        }

        @Coalesced(name = "pages", ttl = "1h")
        open fun asMono(id: Long): Mono<Int> = mono { products.suspending(id) }
    }

    @ParameterizedTest
    @ValueSource(booleans = [false, true])
    fun aSuspendFunctionIsEvictedWithItsPartsWhereverItResumes(partsAreHits: Boolean) {
        val version = AtomicInteger()
        App.with(Products::class.java, Pages::class.java).bean("version", version).start().use { app ->
            val pages = app.bean(Pages::class.java)
            val read = {
                runBlocking { listOf(pages.afterSuspending(1), pages.onOtherThread(1), pages.inChild(1)) } +
                    pages.asMono(1).block()
            }
            if (partsAreHits) {
                read()
                app.stampede().evictAll("pages")
            }
            read()
            version.incrementAndGet()
            assertThat(read()).containsOnly(0)

            app.stampede().evict("products", 1)

            assertThat(read()).containsOnly(1)
        }
    }
}
