package com.example

import io.tributary.command.CommandClients
import io.tributary.command.CommandFunction
import io.tributary.command.CommandHandler
import io.tributary.function.StreamFunction
import io.tributary.join.GlobalJoin
import io.tributary.test.Scenario
import io.tributary.test.TributaryTest
import org.assertj.core.api.Assertions.assertThat
import org.junit.jupiter.api.Test
import org.springframework.beans.factory.annotation.Autowired
import org.springframework.context.annotation.Bean

data class Pet(val name: String, val kind: String)

data class Greeting(val text: String)

class PetSteps {
    val seen = mutableListOf<String>()

    @Bean
    @GlobalJoin(from = "pets", table = "sounds", mappedKey = "kind")
    fun withSound(): (Pet, String) -> Pet = { pet, sound -> pet.copy(kind = sound) }

    @Bean
    @StreamFunction(after = "withSound", to = "greetings")
    fun greet(): (Pet) -> Greeting = { Greeting("${it.name} says ${it.kind}") }

    @Bean
    @StreamFunction(after = "greet")
    fun note(): (String, Greeting) -> Unit = { key, _ -> seen += key }

    @Bean
    @CommandHandler(from = "calls")
    fun call() = CommandFunction<String, Pet, Unit, Greeting> { _, pet, _ -> Greeting(pet.name) }
}

@TributaryTest(PetSteps::class)
class KotlinTests {

    @Test
    fun `function types are steps, and Unit is no result`(
        @Autowired scenario: Scenario,
        @Autowired steps: PetSteps,
        @Autowired clients: CommandClients,
    ) {
        scenario.send("sounds", "cat", "miaow").send("pets", "p-1", Pet("Tom", "cat"))

        assertThat(scenario.values("greetings", Greeting::class.java)).containsExactly(Greeting("Tom says miaow"))
        assertThat(steps.seen).containsExactly("p-1")
        val client = clients.client("calls", String::class.java, Pet::class.java, Greeting::class.java)
        assertThat(client.send("p-1", Pet("Tom", "cat")).join()).isEqualTo(Greeting("Tom"))
    }
}
