package dev.stampede.behaviour.nested

import dev.stampede.Coalesced
import dev.stampede.StampedeException
import dev.stampede.TimeSource
import dev.stampede.testing.App
import dev.stampede.testing.FakeTime
import kotlinx.coroutines.delay
import kotlinx.coroutines.reactor.asCoroutineContext
import kotlinx.coroutines.reactor.awaitSingle
import kotlinx.coroutines.runBlocking
import org.assertj.core.api.Assertions.assertThat
import org.assertj.core.api.Assertions.assertThatThrownBy
import org.junit.jupiter.api.Test
import org.springframework.security.authentication.TestingAuthenticationToken
import org.springframework.security.core.context.ReactiveSecurityContextHolder
import java.time.Duration
import java.util.concurrent.atomic.AtomicInteger

/** What a `suspend` function inherits from its parts, and how its hits are verified. */
class SuspendingPartsTest {

    open class Parts(private val version: AtomicInteger) {

        @Coalesced(ttl = "3s")
        open suspend fun quote(): Int = version.get()

        @Coalesced(key = "authentication.name", ttl = "1h")
        open suspend fun greeting(): String =
            "Hello " + ReactiveSecurityContextHolder.getContext().awaitSingle().authentication!!.name
    }

    open class Pages(private val parts: Parts) {

        @Coalesced(ttl = "10m")
        open suspend fun withQuote(): Int {
            delay(1)
            return parts.quote()
        }

        @Coalesced(ttl = "10m")
        open suspend fun withGreeting(): String {
            delay(1)
            return parts.greeting()
        }
    }

    private val version = AtomicInteger()
    private val time = FakeTime()
    private val application =
        App.with(Parts::class.java, Pages::class.java).bean("version", version).bean("time", time as TimeSource)

    @Test
    fun aPageLivesNoLongerThanItsPart() {
        application.start().use { app ->
            val read = { runBlocking { app.bean(Pages::class.java).withQuote() } }
            read()
            version.incrementAndGet()
            assertThat(read()).isZero()

            time.advance(Duration.ofSeconds(4))

            assertThat(read()).isOne()
        }
    }

    @Test
    fun aPageWithAPartOfOneUserReachesNoOther() {
        application.start().use { app ->
            for (user in listOf("alice", "bob", "alice", "bob")) {
                val security = ReactiveSecurityContextHolder.withAuthentication(TestingAuthenticationToken(user, ""))

                val page = runBlocking(security.asCoroutineContext()) { app.bean(Pages::class.java).withGreeting() }

                assertThat(page).isEqualTo("Hello $user")
            }
        }
    }

    @Test
    fun strictVerificationFailsAHitThatNothingEvicted() {
        application.properties("stampede.defaults.verify=strict").start().use { app ->
            val read = { runBlocking { app.bean(Parts::class.java).quote() } }
            assertThat(listOf(read(), read())).containsOnly(0)

            version.incrementAndGet()

            assertThatThrownBy { read() }.isInstanceOf(StampedeException::class.java).hasMessageContaining("quote")
        }
    }
}
