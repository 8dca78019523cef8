#include "compile_server/wire.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

union descriptor_message {
   struct cmsghdr header;
   char bytes[CMSG_SPACE(sizeof(int))];
};

bool
tf_wire_send(int socket, const void *data, size_t size)
{
   for (size_t done = 0; done < size;) {
      ssize_t count =
         TEMP_FAILURE_RETRY(send(socket, (const char *)data + done, size - done, MSG_NOSIGNAL));
      if (count <= 0)
         return false;
      done += count;
   }
   return true;
}

bool
tf_wire_receive(int socket, void *data, size_t size)
{
   for (size_t done = 0; done < size;) {
      ssize_t count = TEMP_FAILURE_RETRY(recv(socket, (char *)data + done, size - done, 0));
      if (count <= 0)
         return false;
      done += count;
   }
   return true;
}

bool
tf_wire_send_header(int socket, struct tf_request_header header, int directory)
{
   union descriptor_message control = {.bytes = {0}};
   struct msghdr message = {.msg_iov = &(struct iovec){&header, sizeof(header)}, .msg_iovlen = 1};
   if (directory >= 0) {
      control.header.cmsg_len = CMSG_LEN(sizeof(int));
      control.header.cmsg_level = SOL_SOCKET;
      control.header.cmsg_type = SCM_RIGHTS;
      memcpy(CMSG_DATA(&control.header), &directory, sizeof(int));
      message.msg_control = &control;
      message.msg_controllen = sizeof(control);
   }
   return TEMP_FAILURE_RETRY(sendmsg(socket, &message, MSG_NOSIGNAL)) == sizeof(header);
}

bool
tf_wire_receive_header(int socket, struct tf_request_header *header, int *directory)
{
   union descriptor_message control;
   struct msghdr message = {
      .msg_iov = &(struct iovec){header, sizeof(*header)},
      .msg_iovlen = 1,
      .msg_control = &control,
      .msg_controllen = sizeof(control),
   };
   if (TEMP_FAILURE_RETRY(recvmsg(socket, &message, MSG_WAITALL)) != sizeof(*header))
      return false;
   *directory = -1;
   if (CMSG_FIRSTHDR(&message))
      memcpy(directory, CMSG_DATA(&control.header), sizeof(int));
   return true;
}
