package dev.varve.sqlport.session;

import dev.varve.ProjectInfo;
import dev.varve.shared.error.SqlState;
import dev.varve.shared.error.UserError;
import dev.varve.shared.text.Words;
import dev.varve.sqlport.wire.Connection;
import dev.varve.sqlport.wire.Message;
import dev.varve.sqlport.wire.MessageParser;
import dev.varve.sqlport.wire.Replies;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/** Finds out which reader a client is. A name that is no reader's is treated just as a wrong password is. */
record Login(Connection connection, Host host) {
    private static final String PROTOCOL_OPTION = "_pq_.";

    ProjectInfo.Reader run(Message.Startup startup) {
        Replies replies = connection.replies();
        List<String> options = startup.parameters().keySet().stream()
                .filter(name -> name.startsWith(PROTOCOL_OPTION))
                .toList();
        if (startup.minor() > 0 || !options.isEmpty()) {
            replies.negotiate(options);
        }
        Scram scram = new Scram(connection.certificate());
        replies.authentication(Replies.Authentication.SASL, String.join("\0", scram.mechanisms()) + "\0\0");
        MessageParser first = new MessageParser(answer());
        replies.authentication(
                Replies.Authentication.SASL_CONTINUE,
                scram.challenge(
                        first.text(),
                        MessageParser.utf8(ByteBuffer.wrap(first.value().orElse(new byte[0])))));
        String last = MessageParser.utf8(answer());

        String name = startup.parameters().getOrDefault("user", "");
        Optional<ProjectInfo.Reader> reader = host.project().reader(name);
        Optional<String> proof = scram.verify(
                last,
                reader.map(ProjectInfo.Reader::password)
                        .orElse(UUID.randomUUID().toString()));
        if (reader.isEmpty() || proof.isEmpty()) {
            host.log("A login to the SQL port as %s from %s has failed."
                    .formatted(Words.quote(name), connection.peer()));
            throw new UserError(
                    SqlState.INVALID_PASSWORD, "password authentication failed for user " + Words.quote(name));
        }
        replies.authentication(Replies.Authentication.SASL_FINAL, proof.get());
        return reader.get();
    }

    private ByteBuffer answer() {
        connection.flush();
        if (connection
                        .receive(host.limits().loginTime())
                        .map(MessageParser::parse)
                        .orElse(null)
                instanceof Message.Sasl sasl) {
            return sasl.data();
        }
        throw new UserError(SqlState.PROTOCOL_VIOLATION, "The login was not finished.");
    }
}
