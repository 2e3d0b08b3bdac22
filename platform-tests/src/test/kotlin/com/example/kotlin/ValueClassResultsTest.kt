package com.example.kotlin

import dev.stampede.Coalesced
import dev.stampede.CoalescedEvict
import dev.stampede.autoconfigure.StampedeAutoConfiguration
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.runBlocking
import kotlinx.coroutines.withContext
import kotlinx.coroutines.yield
import org.assertj.core.api.Assertions.assertThat
import org.assertj.core.api.Assertions.assertThatThrownBy
import org.junit.jupiter.api.Test
import org.springframework.boot.autoconfigure.AutoConfigurations
import org.springframework.boot.autoconfigure.aop.AopAutoConfiguration
import org.springframework.boot.test.context.runner.ApplicationContextRunner
import java.util.concurrent.atomic.AtomicInteger

/** A suspend function returns a value class in one form if it suspends and in another if not, as on a hit. */
class ValueClassResultsTest {

    @JvmInline
    value class Sku(val code: String)

    @JvmInline
    value class Count(val value: Int)

    open class Skus {
        private val loads = AtomicInteger()

        @Coalesced("skus", ttl = "1m")
        open suspend fun sku(id: Long): Sku {
            withContext(Dispatchers.Default) { yield() }
            return Sku("$id-${loads.incrementAndGet()}")
        }

        @Coalesced(ttl = "1m")
        open suspend fun result(id: Long): Result<String> = Result.success("$id-${loads.incrementAndGet()}")

        @Coalesced(ttl = "1m")
        open suspend fun optional(id: Long): Sku? = if (id > 0) Sku("$id") else null

        @Coalesced(ttl = "1m")
        open suspend fun count(): Count = Count(7)

        @Coalesced(condition = "#id > 0")
        open suspend fun uncached(id: Long): Sku = if (id == 0L) Sku("none") else throw IllegalStateException("broken")

        @CoalescedEvict("skus")
        open suspend fun save(id: Long): Result<Long> = Result.success(id)
    }

    private fun withSkus(test: suspend (Skus) -> Unit) {
        ApplicationContextRunner()
            .withConfiguration(AutoConfigurations.of(AopAutoConfiguration::class.java, StampedeAutoConfiguration::class.java))
            .withBean(Skus::class.java)
            .run { context -> runBlocking { test(context.getBean(Skus::class.java)) } }
    }

    @Test
    fun `misses and hits return the value`() = withSkus { skus ->
        repeat(3) {
            assertThat(skus.sku(1).code).isEqualTo("1-1")
            assertThat(skus.result(1).getOrThrow()).isEqualTo("1-2")
            assertThat(skus.optional(1)?.code).isEqualTo("1")
            assertThat(skus.optional(0)?.code).isNull()
            assertThat(skus.count().value).isEqualTo(7)
        }
    }

    @Test
    fun `so do an evictor and a call that bypasses`() = withSkus { skus ->
        skus.sku(1)

        assertThat(skus.save(1).getOrThrow()).isEqualTo(1)
        assertThat(skus.sku(1).code).isEqualTo("1-2")
        assertThat(skus.uncached(0).code).isEqualTo("none")
        assertThatThrownBy { runBlocking { skus.uncached(1) } }.hasMessage("broken")
    }
}
