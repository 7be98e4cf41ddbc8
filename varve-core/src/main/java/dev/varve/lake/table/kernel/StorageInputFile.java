package dev.varve.lake.table.kernel;

import dev.varve.lake.storage.Storage;
import io.delta.kernel.defaults.engine.fileio.InputFile;
import io.delta.kernel.defaults.engine.fileio.SeekableInputStream;
import java.io.EOFException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.NoSuchFileException;

/** A log file or checkpoint that Kernel reads. */
record StorageInputFile(Storage storage, String key, String path) implements InputFile {
    @Override
    public long length() throws IOException {
        try (SeekableByteChannel channel = open()) {
            return channel.size();
        }
    }

    @Override
    public SeekableInputStream newStream() throws IOException {
        SeekableByteChannel channel = open();
        InputStream in = Channels.newInputStream(channel);
        return new SeekableInputStream() {
            @Override
            public long getPos() throws IOException {
                return channel.position();
            }

            @Override
            public void seek(long position) throws IOException {
                channel.position(position);
            }

            @Override
            public int read() throws IOException {
                return in.read();
            }

            @Override
            public int read(byte[] bytes, int offset, int length) throws IOException {
                return in.read(bytes, offset, length);
            }

            @Override
            public void readFully(byte[] bytes, int offset, int length) throws IOException {
                if (in.readNBytes(bytes, offset, length) < length) {
                    throw new EOFException(path);
                }
            }

            @Override
            public void close() throws IOException {
                in.close();
            }
        };
    }

    private SeekableByteChannel open() throws IOException {
        try {
            return storage.open(key);
        } catch (NoSuchFileException e) {
            // The only exception that Kernel takes to mean "not there".
            throw (IOException) new FileNotFoundException(path).initCause(e);
        }
    }
}
